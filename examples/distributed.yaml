# Two nodes that meet at their rendezvous. With PyTorch in the image, the
# command would be `[torchrun, train.py]`, with no options.
name: ring
spec:
  image: dev.local/busybox:1
  command: [sh, -c]
  args:
    - |
      if [ "$RANK" = 0 ]; then
        echo "welcome, from rank 0 of $WORLD_SIZE" > /dev/shm/greeting
        nc -l -p "$MASTER_PORT" < /dev/shm/greeting
      else
        echo "rank $RANK is here" > /dev/shm/greeting
        until nc "$MASTER_ADDR" "$MASTER_PORT" < /dev/shm/greeting 2>/dev/null; do sleep 1; done
      fi
  volumes:
    - {name: shm, shared_memory: true}
  job: {nodes: 2, deadline: 5m}
