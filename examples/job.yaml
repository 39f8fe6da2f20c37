# Three shards of work, two at a time. It runs again whenever its spec changes.
name: backfill
spec:
  image: dev.local/busybox:1
  command: [sh, -c, 'echo "shard $JOB_COMPLETION_INDEX is done"']
  job: {completions: 3, parallelism: 2, retries: 2, deadline: 10m, ttl: 1h}
