"""Faulty brokers, one plausible mistake each, filed by the requirements that they break."""
