"""The minimal example as a library that keeps its own accounts, behind an async driver."""

from support.runs import MINIMAL

DRIVER = """
import asyncio, dataclasses, json, time
import broker
from paperknife import Driver, Reply, Review

def ask_own_tables(path, body=None):
    rows = broker.sql("SELECT document FROM accounts WHERE id = ?", path.rpartition("/")[2])
    return json.loads(rows[0][0]) if rows else {"grants": []}

broker.ask_directory = ask_own_tables

class Library(Driver):
    def __init__(self, url):
        self.loop = asyncio.get_running_loop()
        broker.sql("PRAGMA journal_mode = WAL")
        broker.sql("CREATE TABLE IF NOT EXISTS operations (id PRIMARY KEY, state, proposer, review, content)")
        broker.sql("CREATE TABLE IF NOT EXISTS accounts (id PRIMARY KEY, document)")

    async def call(self, function, by, *arguments):
        assert asyncio.get_running_loop() is self.loop
        caller = {"sub": by.id, "kind": by.kind, "roles": by.roles}
        try:
            done = await asyncio.to_thread(function, caller, *arguments)
        except broker.Refusal as refusal:
            return Reply(answer="refused", text=str(refusal))
        except broker.HTTPException as outage:
            return Reply(answer="unavailable", text=str(outage))
        fields = {"handle": done.get("id"), "state": done["state"], "review": done.get("review")}
        return Reply(answer="accepted", expires_at=NOW + 60, **fields)

    async def propose(self, proposal, by, idempotency_key):
        return await self.call(broker.propose, by, proposal)

    async def decide(self, handle, approve, review, by):
        return await self.call(broker.decide, by, handle, {"approve": approve})

    async def execute(self, handle, record, by):
        return await self.call(broker.execute, by, handle)

    def put_account(self, account):
        grants = [dataclasses.asdict(grant) for grant in account.grants if account.active]
        row = account.principal.id, json.dumps({"grants": grants})
        broker.sql("REPLACE INTO accounts VALUES (?, ?)", *row)
"""
PYTHON_TIME = "time.time()"
SQL_TIME = "broker.sql(\"SELECT strftime('%s', 'now') + 0\")[0][0]"


def library(folder, *replacements, now=PYTHON_TIME, assume="retry_horizon = 0", top=""):
    driver, source = DRIVER.replace("NOW", now), MINIMAL.read_text()
    for old, new in replacements:
        assert old in driver + source
        driver, source = driver.replace(old, new), source.replace(old, new)
    folder.mkdir(exist_ok=True)
    (folder / "driver.py").write_text(driver)
    (folder / "broker.py").write_text(source)
    (folder / "paperknife.toml").write_text(
        f'profiles = ["core"]\n{top}\n[candidate]\ndriver = "driver.py:Library"\n'
        f"[limits]\nbursts = 10\n[assume]\npoll_interval = 0.05\n{assume}\n"
    )
