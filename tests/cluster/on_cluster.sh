#!/bin/bash
# Usage, as root: tests/cluster/on_cluster.sh COMMAND...
# Runs a command that can submit to Slurm, and reach node1 and node2 through GNU parallel. The daemons
# keep their files in a scratch folder and live in namespaces of their own: they take none of the
# machine's ports, cannot be reached from outside, and end with this script however it ends.
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin

if [[ ! -v CALO_CLUSTER ]]; then
    CALO_CLUSTER=$(mktemp -d)
    export CALO_CLUSTER
    trap 'rm -rf "$CALO_CLUSTER"' EXIT
    setpriv --pdeathsig KILL unshare --net --uts --pid --mount-proc --kill-child "$BASH" "$0" "$@"
    exit
fi
state=$CALO_CLUSTER

# await COMMAND...: until it succeeds, for at most a minute.
await() {
    local deadline=$((SECONDS + 60))
    until "$@" &>"$state/await.log"; do
        ((SECONDS < deadline)) || { echo "never: $*" >&2 && return 1; }
        sleep 0.05
    done
}

start_network() {
    hostname localhost
    ip link set lo up
    ip address add 127.0.0.2/8 dev lo # with only 127.0.0.1, Slurm resolves no name at all
    mount -n -t tmpfs -o mode=755 tmpfs /run
}

start_munge() {
    head -c 128 /dev/urandom | install -m 600 /dev/stdin "$state/munge.key"
    munged --foreground --force --key-file "$state/munge.key" --socket "$state/munge.socket" \
        --pid-file "$state/munge.pid" --seed-file "$state/munge.seed" &>"$state/munged.log" &
    await munge --no-input --socket "$state/munge.socket"
}

node_is_idle() {
    [[ $(sinfo --noheader --format %T) == idle ]]
}

# The node claims more than it has, so that tasks run side by side on any machine.
start_slurm() {
    export SLURM_CONF=$state/slurm.conf
    cat >"$SLURM_CONF" <<CONF
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$state/munge.socket
StateSaveLocation=$state/slurmctld
SlurmdSpoolDir=$state/slurmd
SlurmctldPidFile=$state/slurmctld.pid
SlurmdPidFile=$state/slurmd.pid
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=16 RealMemory=65536
PartitionName=all Nodes=localhost Default=YES
CONF
    echo CgroupPlugin=cgroup/v1 >"$state/cgroup.conf" # unused; v2 would ask systemd for a scope
    mkdir "$state/slurmctld" "$state/slurmd"
    slurmctld -D &>"$state/slurmctld.log" &
    await bash -c ': </dev/tcp/127.0.0.1/6817'
    slurmd -D &>"$state/slurmd.log" &
    await node_is_idle
}

start_ssh() {
    ssh-keygen -q -t ed25519 -N '' -f "$state/host_key"
    ssh-keygen -q -t ed25519 -N '' -f "$state/user_key"
    echo "* $(cat "$state/host_key.pub")" >"$state/known_hosts"
    cat >"$state/sshd_config" <<CONF
ListenAddress 127.0.0.1:2222
ListenAddress 127.0.0.2:2222
HostKey $state/host_key
AuthorizedKeysFile $state/user_key.pub
AuthenticationMethods publickey
StrictModes no
PermitUserRC no
PidFile none
SetEnv HOME=$state TMPDIR=$TMPDIR
CONF
    cat >"$state/ssh_config" <<CONF
BatchMode yes
Port 2222
IdentityAgent none
IdentityFile $state/user_key
UserKnownHostsFile $state/known_hosts
KexAlgorithms curve25519-sha256
Host node1
    HostName 127.0.0.1
Host node2
    HostName 127.0.0.2
CONF
    mkdir /run/sshd
    "$(command -v sshd)" -D -e -f "$state/sshd_config" &>"$state/sshd.log" &
    export PARALLEL_SSH="ssh -F $state/ssh_config"
    await ssh -F "$state/ssh_config" node2 true
}

trap 'tail -n 15 "$state"/*.log >&2' EXIT
export HOME=$state TMPDIR=$state/tmp
mkdir "$TMPDIR"
start_network
start_munge
start_slurm
start_ssh
"$@"
trap - EXIT
