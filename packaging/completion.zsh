#compdef ocelli
# `ocelli complete` answers from the program's own options. With no answer, files are offered.
compadd -- ${(f)"$(ocelli complete -- "${(@)words[2,CURRENT]}" 2>/dev/null)"} || _files
