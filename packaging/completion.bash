# `ocelli complete` answers from the program's own options. With no answer, files are offered.
_ocelli() {
  mapfile -t COMPREPLY < <(ocelli complete -- "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _ocelli ocelli
