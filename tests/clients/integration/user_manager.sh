# Holds a real systemd user manager, in namespaces of its own, until stdin closes. Needs root.
set -eu
[ $$ = 1 ]
mount -t tmpfs none /run
mount -t tmpfs none /sys/fs/cgroup

# Enough of a booted system for the manager to start. Processes are "moved" into control groups that discard them.
cgroups=/sys/fs/cgroup/systemd
for group in "" init.scope app.slice app.slice/lored.service; do
    mkdir -p "$cgroups/$group"
    ln -s /dev/null "$cgroups/$group/cgroup.procs"
done
units="$HOME/.config/systemd/user"
mkdir -p /run/systemd/system /run/systemd/unit-root "$units"
mkdir -p -m 700 "$XDG_RUNTIME_DIR"
echo "[Unit]" >"$units/idle.target"
ln -s /dev/null "$units/sockets.target"
ln -s /dev/null "$units/timers.target"

/usr/lib/systemd/systemd --user --unit=idle.target >&2 </dev/null &
timeout 10 sh -c 'until systemctl --user is-system-running >/dev/null 2>&1; do sleep 0.1; done'
echo ready
read -r _
