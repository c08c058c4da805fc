# `ocelli complete` answers from the program's own options.
complete -c ocelli -a '(ocelli complete -- (commandline -opc)[2..] (commandline -ct) 2>/dev/null)'
