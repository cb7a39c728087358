name: Paperknife
description: Attack a release authorization broker, and fail the job unless it passes.

inputs:
  config:
    description: The candidate's configuration.
    default: paperknife.toml
  profile:
    description: Profiles, separated by commas. By default, those of the configuration.
    default: ""
  waivers:
    description: A file of waivers.
    default: ""
  signing-key:
    description: A private key in PEM form, from a secret. With it, the run is attested.
    default: ""
  out:
    description: Where the reports go.
    default: reports/paperknife
  artifact:
    description: The name under which the reports are kept.
    default: paperknife-report

runs:
  using: composite
  steps:
    - name: Install Paperknife
      shell: bash
      run: python3 -m pip install --quiet "${GITHUB_ACTION_PATH}[docker]"
    - name: Judge the candidate
      shell: bash
      # Inputs go through the environment, so that none is read as shell code.
      env:
        CONFIG: ${{ inputs.config }}
        PROFILE: ${{ inputs.profile }}
        WAIVERS: ${{ inputs.waivers }}
        SIGNING_KEY: ${{ inputs.signing-key }}
        OUT: ${{ inputs.out }}
      run: |
        options=(--config "$CONFIG" --out "$OUT")
        if [ -n "$PROFILE" ]; then options+=(--profile "${PROFILE// /}"); fi
        if [ -n "$WAIVERS" ]; then options+=(--waivers "$WAIVERS"); fi
        # The key goes through a pipe that is read once, so no file is left for the candidate to find.
        if [ -n "$SIGNING_KEY" ]; then
          exec 3< <(printf '%s\n' "$SIGNING_KEY")
          options+=(--sign /dev/fd/3)
        fi
        exec env -u SIGNING_KEY python3 -m paperknife run "${options[@]}"
    - name: Show the summary
      if: always()
      shell: bash
      env:
        OUT: ${{ inputs.out }}
      run: if [ -f "$OUT/summary.md" ]; then cat "$OUT/summary.md" >>"$GITHUB_STEP_SUMMARY"; fi
    - name: Keep the reports
      if: always()
      uses: actions/upload-artifact@v7
      with:
        name: ${{ inputs.artifact }}
        path: ${{ inputs.out }}
