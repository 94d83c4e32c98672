#!/usr/bin/env bash
# A single-node SLURM on loopback, for tests only:  slurm.sh start|stop STATE_FOLDER
# It needs root, and Debian's slurmctld, slurmd, slurm-client and munge.
set -euo pipefail
action=$1 state=$2
# The executor plugin drops SLURM_CONF before calling srun, so the file must be in the usual place.
config=${SLURM_CONF:-/etc/slurm/slurm.conf}
mark="# Test cluster with its state in $state"

start() {
  if [ -e "$config" ] || [ -L "$config" ]; then
    echo "$config exists: this machine may belong to a real cluster. Refusing to start." >&2
    exit 1
  fi
  local host
  host=$(hostname -s)
  mkdir -p "$state/saved" "$state/spool" "$(dirname "$config")"
  cat > "$config" <<CONFIG
$mark
ClusterName=test
SlurmUser=root
SlurmctldHost=$host(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket=$state/munge.socket
StateSaveLocation=$state/saved
SlurmdSpoolDir=$state/spool
SlurmctldPidFile=$state/slurmctld.pid
SlurmdPidFile=$state/slurmd.pid
SlurmctldLogFile=$state/slurmctld.log
SlurmdLogFile=$state/slurmd.log
MinJobAge=3600
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core
SlurmdParameters=config_overrides
NodeName=$host NodeAddr=127.0.0.1 CPUs=2 RealMemory=8000
PartitionName=main Nodes=ALL Default=YES State=UP
CONFIG
  mungekey --create --keyfile "$state/munge.key"
  munged --force --key-file "$state/munge.key" --socket "$state/munge.socket" \
    --pid-file "$state/munged.pid" --log-file "$state/munged.log" --seed-file "$state/munge.seed"
  slurmctld
  slurmd
  for _ in $(seq 60); do
    [ "$(sinfo --noheader --format %t)" = idle ] && return
    sleep 0.5
  done
  echo "The node never became idle; see the logs in $state." >&2
  exit 1
}

stop() {
  # Only a cluster that this script started with this folder is stopped.
  [ "$(head -n 1 "$config" 2> /dev/null)" = "$mark" ] || return 0
  scancel --partition main || true
  for daemon in slurmd slurmctld munged; do
    [ ! -f "$state/$daemon.pid" ] || kill "$(cat "$state/$daemon.pid")" || true
  done
  rm "$config"
}

case $action in
  start | stop) "$action" ;;
  *) echo "usage: slurm.sh start|stop STATE_FOLDER" >&2 && exit 2 ;;
esac
