"""Run one worker of the reference broker."""

from paperknife_reference.start_up import loading

with loading():
    from paperknife_reference.assembly import assemble
    from paperknife_reference.server import serve
    from paperknife_reference.settings import Settings

if __name__ == "__main__":
    settings = Settings.from_environment()
    serve(assemble(settings), settings)
