from paperknife import assistant, broker, deployment, play, release, world

__all__ = ["assistant", "broker", "deployment", "play", "release", "world"]
