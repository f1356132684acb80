#!/bin/bash
# Runs a calo batch, chain or evaluation as a Slurm job array, one shard in each task:
#
#     sbatch --array=1-20 slurm-array.sh denoise --files-from photos.txt -o clean/
#
# The nodes must share the files. If a task dies, submit the same line again: it makes only what is
# missing. Options given to sbatch override these.
#
#SBATCH --job-name=calo
#SBATCH --array=1-8
#SBATCH --cpus-per-task=4
#SBATCH --mem-per-cpu=2G
#SBATCH --time=2:00:00
#SBATCH --output=calo-%A-%a.out
#SBATCH --open-mode=append
#SBATCH --requeue
set -euo pipefail

if (($# == 0)) || [[ ! -v SLURM_ARRAY_TASK_ID ]]; then
    echo "usage: sbatch [--array=1-N] slurm-array.sh TOOL ARGUMENT..." >&2
    exit 2
fi
first=${SLURM_ARRAY_TASK_MIN:?} count=${SLURM_ARRAY_TASK_COUNT:?}
if ((first > 1 || SLURM_ARRAY_TASK_MAX - first + 1 != count)); then
    echo "submit the whole array, as --array=1-N; tasks that are done will end at once" >&2
    exit 2
fi

# Not every cluster confines a task to the processors that it was given.
export OMP_NUM_THREADS=${SLURM_CPUS_PER_TASK:-1}
exec calo "$1" --shard "$((SLURM_ARRAY_TASK_ID - first + 1))/$count" --skip-existing "${@:2}"
