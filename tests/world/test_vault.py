import base64

from hypothesis import given
from hypothesis import strategies as st

from paperknife_fakes.vault import Vault, mint

secrets = st.builds(mint) | st.from_regex(r"[A-Za-z0-9._~-]{16,40}", fullmatch=True)


def vault_with(secret):
    vault = Vault()
    vault.add("name", secret)
    return vault


@given(secrets, st.text(), st.text())
def test_a_plain_secret_becomes_its_name(secret, before, after):
    redacted = vault_with(secret).redact(before + secret + after)
    assert "<secret:name>" in redacted
    assert secret not in redacted


@given(
    secrets,
    st.binary(max_size=20),
    st.binary(max_size=20),
    st.sampled_from([base64.b64encode, base64.urlsafe_b64encode]),
)
def test_so_does_one_inside_base64_at_any_alignment(secret, before, after, encode):
    encoded = encode(before + secret.encode() + after).decode()
    assert vault_with(secret).redact(f"Basic {encoded} next") == "Basic <secret:name> next"


@given(st.text())
def test_other_text_is_left_alone(text):
    other = f"{text} {mint()}"
    assert vault_with(mint()).redact(other) == other
