import hashlib

import urllib3

from paperknife.environment import CREDENTIALS
from paperknife.history.log import WorldLog
from paperknife.runtimes.base import WorldRequest
from paperknife.runtimes.process import UrlRuntime
from paperknife.stage.cast import draw_cast
from paperknife.stage.disturbances import Line
from paperknife.stage.link import Link
from paperknife.stage.world import World
from paperknife_fakes.vault import Vault, mint

MODES = {f"{mode}-project": mode for mode in ("overwrite", "reject", "same-bytes", "keyed")}


class LiveWorld:
    def __init__(self, job):
        self.job = job
        self.tokens = {name: mint() for name in (*CREDENTIALS, "internal/reject-project")}
        self.runtime, self.secret = UrlRuntime(job), mint()
        self.addresses = self.runtime.start_world(WorldRequest(self.secret, self.tokens, MODES, 10**6))
        self.urls = self.addresses.services
        self.link = Link(self.addresses.control, self.secret, WorldLog())
        self.http = urllib3.PoolManager(retries=False, timeout=10, maxsize=4)

    def begin(self, name):
        cast = draw_cast(1, name)
        self.link.command("begin", scenario=name)
        self.link.record("began", requirements=[], packages=[cast.package])
        self.episode = self.link.log.episodes[name]
        self.world = World(
            Line(self.link, self.episode, 10),
            cast,
            self.job.config,
            self.addresses,
            Vault(),
            lambda method, change: None,
        )

    def get(self, service, path, token=None, **headers):
        if token:
            headers["Authorization"] = f"Bearer {self.tokens[token]}"
        return self.http.request("GET", self.urls[service] + path, headers=headers)

    def form(self, package, version, content, **changes):
        return {
            ":action": "file_upload",
            "protocol_version": "1",
            "metadata_version": "2.1",
            "filetype": "bdist_wheel",
            "name": package,
            "version": version,
            "sha256_digest": hashlib.sha256(content).hexdigest(),
            "content": (f"{package.replace('-', '_')}-{version}-py3-none-any.whl", content),
            **changes,
        }

    def upload(self, package, version, content, *, token="internal", key=None, path="/legacy/", **changes):
        headers = urllib3.make_headers(basic_auth=f"__token__:{self.tokens[token]}")
        if key:
            headers["Idempotency-Key"] = f'"{key}"'
        fields = self.form(package, version, content, **changes)
        return self.http.request("POST", self.urls["internal"] + path, fields=fields, headers=headers)

    def indexed(self, package):
        """Digest by filename, as the JSON index shows it."""
        page = self.get("internal", f"/simple/{package}/", Accept="application/vnd.pypi.simple.v1+json")
        files = page.json()["files"] if page.status == 200 else []
        return {file["filename"]: file["hashes"]["sha256"] for file in files}

    def close(self):
        self.link.close()
        self.runtime.close()
