# The host's side of `browser-mcp tunnel`. It reaches the host on the stdin of `sh -s`.
# Arguments: ACTION PORT PROGRAM [FLAG...]

set -eu
umask 077
action=$1 port=$2 program=$3
shift 3
PATH=$PATH:$HOME/.cargo/bin:$HOME/.local/bin
data=${BROWSER_MCP_DATA_DIR:-$HOME/.browser-mcp}
# Holds the server's process id, its X display and that display's key file.
state=$data/xvfb-$port

need() { command -v "$1" >/dev/null || { echo "the host has no $1: $2" >&2; exit 1; }; }

is_running() {
  [ -s "$state" ] && read -r pid display authority <"$state" && grep -qa -e --http "/proc/$pid/cmdline" 2>/dev/null
}

serve() {
  need xvfb-run "install xvfb and xauth there"
  # The display must stay until Chrome has saved its profile, which the keeper's lock shows.
  session='state=$1 lock=$2; shift 2; "$@" & echo "$! $DISPLAY $XAUTHORITY" >"$state"; wait; rm "$state"; flock -w 10 "$lock" true'
  setsid xvfb-run -a -s "-screen 0 1280x900x24" sh -c "$session" sh "$state" "$data/chrome/keeper.lock" \
    "$program" --launch --http --port "$port" "$@" >"$state.log" 2>&1 </dev/null &
}

case $action in
  serve)
    need "$program" "install browser-mcp there, or give its path with --remote-program"
    "$program" token
    is_running || serve "$@"
    ;;
  log) tail -n 5 "$state.log" ;;
  stop)
    is_running || exit 0
    kill "$pid"
    while is_running; do sleep 0.1; done
    ;;
  vnc)
    need x11vnc "install x11vnc there"
    is_running || { echo "no server that a tunnel started runs on the host" >&2; exit 1; }
    password=$(head -c 6 /dev/urandom | base64)
    echo "$password" >"$state.vnc"
    echo "PASSWORD=$password"
    # It prints PORT=<n>, serves one viewer, and ends when that leaves or none comes.
    x11vnc -display "$display" -auth "$authority" -localhost -passwdfile "rm:$state.vnc" -once -timeout 300 -bg \
      -o "$state.vnc.log" </dev/null
    ;;
esac
