/**
 * The script for each shell. It passes the words typed so far to `kubectl-skein __complete`, whose last line is `:0`
 * when files should be offered.
 */
export const SCRIPTS: Record<string, string> = {
  kubectl: `#!/bin/sh
exec kubectl-skein __complete "$@"`,

  bash: `_kubectl_skein() {
  local line
  COMPREPLY=()
  while IFS= read -r line; do
    case $line in
      :0) compopt -o default 2>/dev/null ;;
      :6) compopt -o nospace 2>/dev/null ;;
      :*) ;;
      *) COMPREPLY+=("\${line%%$'\\t'*}") ;;
    esac
  done < <(kubectl-skein __complete "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -F _kubectl_skein kubectl-skein`,

  zsh: `#compdef kubectl-skein
_kubectl_skein() {
  local -a lines
  lines=("\${(@f)$(kubectl-skein __complete "\${(@)words[2,CURRENT]}" 2>/dev/null)}")
  case $lines[-1] in
    :0) _files ;;
    :6) compadd -S '' -- \${\${lines[1,-2]}%%$'\\t'*} ;;
    *) compadd -- \${\${lines[1,-2]}%%$'\\t'*} ;;
  esac
}
compdef _kubectl_skein kubectl-skein`,

  fish: `function __kubectl_skein
    set -l current (commandline -ct)
    set -l lines (kubectl-skein __complete (commandline -opc)[2..] "$current" 2>/dev/null)
    if test "$lines[-1]" = :0
        __fish_complete_path "$current"
    else
        string match -v ':*' -- $lines
    end
end
complete -c kubectl-skein -f -a '(__kubectl_skein)'`,
};
