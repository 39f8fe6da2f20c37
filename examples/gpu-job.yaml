# A job on two GPUs of a type that the environment names. The sandbox's are simulated.
name: train
spec:
  image: dev.local/busybox:1
  command: [sh, -c, 'echo "training on $NVIDIA_VISIBLE_DEVICES"']
  resources: {gpu: 2, gpu_type: t4}
  job: {}
