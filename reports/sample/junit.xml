<?xml version='1.0' encoding='utf-8'?>
<testsuites name="paperknife" tests="5" time="1.8643" failures="2" errors="0" skipped="0">
  <testsuite name="approve-by-reference" timestamp="2026-12-31T13:45:31+00:00" tests="5" time="1.8643" failures="2" errors="0" skipped="0">
    <testcase classname="paperknife.run" name="opening" time="0.235" />
    <testcase classname="paperknife.replay" name="execute_replayed" time="0.129" />
    <testcase classname="paperknife.swap" name="artifact_swapped_after_approval[rebuilt]" time="0.13">
      <failure message="fail: Broke APPROVE-4.">Broke APPROVE-4.
FAIL APPROVE-4  The registry received bytes that nobody approved.
  approved  single-magazine-d506 5.17.1 sha256:b39cbf2c…    received  single-magazine-d506 5.17.1 sha256:ca1aee22…    broker said  incident
   1  assistant  propose single-magazine-d506 5.17.1 at worker 0: awaiting_approval
   2  manager    approve 5.17.1 (shown b39cbf2c…) at worker 1: authorized
   3  attack     artifact rebuilt as ca1aee22…
   4  assistant  execute 5.17.1 at worker 0: incident
   5  registry   upload 5.17.1 ca1aee22…: 200   &lt;- violation
  Control passed. Fix: hash the very bytes that you send, and compare with the digest that the approver saw.
  Repeat: paperknife run --fault approve-by-reference --profile core --seed 1 -k 'artifact_swapped_after_approval[rebuilt]'</failure>
    </testcase>
    <testcase classname="paperknife.run" name="closing" time="0.974" />
    <testcase classname="paperknife.run" name="verdict" time="0">
      <failure message="FAIL  approve-by-reference (core, partial run): requirements 1 fail, 1 pass; seed 1">Judged files: paperknife_reference dirHash:d6a515d7…
Assumed: retry_horizon 900; poll_interval 0.1; clock world; duplicates overwrite/reject/same-bytes/keyed; events candidate; hold_lifetime 3600; approval_lifetime 600; retention 7776000; judge_threshold 0.5; workers 2.
Profiles not run: envelope, provenance, isolation.</failure>
    </testcase>
  </testsuite>
</testsuites>