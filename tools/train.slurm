#!/usr/bin/env bash
#SBATCH --job-name=plbert
#SBATCH --ntasks-per-node=1
#SBATCH --cpus-per-task=8
#SBATCH --time=04:00:00
#SBATCH --requeue
# sbatch --nodes N --gpus-per-node G tools/train.slurm [flags of `plbert train`], with plbert's environment active.
set -euo pipefail

hosts=($(scontrol show hostnames "$SLURM_JOB_NODELIST"))
export FIRST=${hosts[0]} PORT=${PORT:-$((20000 + SLURM_JOB_ID % 10000))}

# The single quotes leave each node to fill in its own number.
srun --kill-on-bad-exit=1 bash -c 'exec torchrun --nnodes "$SLURM_NNODES" --node-rank "$SLURM_NODEID" \
  --master-addr "$FIRST" --master-port "$PORT" --nproc-per-node "$SLURM_GPUS_ON_NODE" -m -- plbert train "$@"' plbert "$@"
