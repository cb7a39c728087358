from paperknife import broker, release, world

__all__ = ["broker", "release", "world"]
