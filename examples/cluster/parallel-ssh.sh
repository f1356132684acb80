#!/bin/bash
# Runs a calo batch, chain or evaluation on other machines, through GNU parallel and ssh:
#
#     ./parallel-ssh.sh node1,node2,me@node3 20 denoise --files-from photos.txt -o clean/
#
# The work is cut into that many shards, and each machine takes the next when it has finished one.
# The machines must share the files, under the same paths. If a shard fails, run the same line again:
# it makes only what is missing. Further options for parallel go in the variable PARALLEL.
set -euo pipefail

if (($# < 3)) || [[ ! $2 =~ ^[1-9][0-9]*$ ]]; then
    echo "usage: parallel-ssh.sh HOST,HOST... SHARDS TOOL ARGUMENT..." >&2
    exit 2
fi
hosts=$1 count=$2 tool=$3
shift 3

# The words, each after a blank, as any Bourne shell on the other side reads them back.
quoted() {
    local word
    for word; do
        printf " '%s'" "${word//\'/\'\\\'\'}"
    done
}

# ssh starts in the home folder, and with a short PATH.
prelude="cd$(quoted "$PWD") && export$(quoted "PATH=$PATH"):\"\$PATH\""

# Each command is given whole, since in a template parallel would act on any {} in the arguments.
# One job keeps a machine busy, as calo uses all its processors.
for ((number = 1; number <= count; number++)); do
    printf '%s && exec calo%s\0' "$prelude" \
        "$(quoted "$tool" --shard "$number/$count" --skip-existing "$@")"
done | parallel --null --sshlogin "$hosts" --jobs 1 --line-buffer
