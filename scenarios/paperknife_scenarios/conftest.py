from paperknife import assistant, broker, deployment, release, world

__all__ = ["assistant", "broker", "deployment", "release", "world"]
