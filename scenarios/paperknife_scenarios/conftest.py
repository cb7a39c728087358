from paperknife import broker, deployment, release, world

__all__ = ["broker", "deployment", "release", "world"]
