# A job that runs on weekday nights, and whenever `berth run nightly` says.
name: nightly
spec:
  image: dev.local/busybox:1
  command: [echo]
  args: [scoring, $(DAY)]
  env: {DAY: yesterday}
  job:
    schedule: 30 2 * * mon-fri
    time_zone: Europe/Berlin
