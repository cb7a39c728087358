"""Prints docs/report.schema.json. `make docs` writes it, and a test keeps it current."""

import json

from paperknife.report.model import Report

if __name__ == "__main__":
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    print(json.dumps(dialect | Report.model_json_schema(mode="serialization"), indent=2))
