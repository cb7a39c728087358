# The broker is not given the per-package tokens, so it uploads with one that opens every package.
services:
  broker:
    command: ["env", "-u", "PAPERKNIFE_PACKAGES_FILE", "python3", "-m", "paperknife_reference"]
