import pytest

from paperknife.errors import ConfigError
from paperknife.report.files import clear_outputs


@pytest.mark.parametrize("name", ["junit.xml", "summary.md", "report.json"])
def test_someone_elses_file_is_kept_even_if_it_is_alone_there(tmp_path, name):
    (tmp_path / name).write_text("{}")
    with pytest.raises(ConfigError, match=f"did not write its {name}"):
        clear_outputs(tmp_path)
    assert (tmp_path / name).read_text() == "{}"
