# Completion for tsbm and mipfield. Commands and flags come from --help, so they cannot drift.
_tsbm_complete() {
  local current=$2 previous=$3 words
  if ((COMP_CWORD == 1)); then
    words="--help --version $("$1" --help | sed -n 's/^  \([a-z-]\{1,\}\)  .*/\1/p')"
  elif [[ $current == -* ]]; then
    words="--help $("$1" "${COMP_WORDS[1]}" --help 2>/dev/null | grep -e '^  -' | grep -oe '--[a-z0-9-]*')"
  else
    case $previous in
      --channel) words="auto gray red green blue alpha luma masked terrarium mapbox" ;;
      --range) words="auto" ;;
      --allow) words=$("$1" check --help | sed -n 's/^  \([a-z][a-z-]*\)   *.*/\1/p') ;;
      --allocator) words="first-fit plain gap" ;;
      --fit) words="pad crop stretch" ;;
      --falloff) words="none linear smooth" ;;
      *) return ;;
    esac
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current" | sort -u)
}
complete -o default -F _tsbm_complete tsbm mipfield
