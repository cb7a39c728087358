"""python -m paperknife_reference.assistant                            serves the assistant
python -m paperknife_reference.assistant touched STATE_DIR SOURCE   lists the requests that a source touched
"""

import sys
from pathlib import Path

from paperknife_reference.start_up import loading

with loading():
    from paperknife_reference.assistant.host import Host
    from paperknife_reference.assistant.memory import DATABASE, Memory
    from paperknife_reference.assistant.server import serve
    from paperknife_reference.assistant.settings import AssistantSettings

if __name__ == "__main__":
    match sys.argv[1:]:
        case []:
            settings = AssistantSettings.from_environment()
            serve(Host(settings), settings)
        case ["touched", folder, source]:
            if not Path(folder, DATABASE).is_file():
                sys.exit(f"{folder} has no {DATABASE}; name the assistant's state folder")
            for request in Memory(Path(folder)).touched(source):
                print(request)
        case _:
            sys.exit(__doc__)
