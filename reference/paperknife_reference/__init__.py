"""The reference broker. Start reading at `execution.py`; `assembly.py` shows how the parts fit."""
