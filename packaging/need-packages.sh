#!/bin/sh
# need-packages.sh GROUP...: installs those of the groups' packages (packages.txt) that are missing,
# through sudo if not root. With NO_INSTALL=1 it only prints the command.
# It fails if a required package cannot be had.
# shellcheck disable=SC2086 # lists of packages are split on purpose
set -euf

table=$(dirname "$0")/packages.txt
# Asking again for an optional package that is not on offer would cost every run a password.
lacking=${BUILD:-build}/optional-packages-not-offered

say() { echo "need-packages: $*" >&2; }
has() { command -v "$1" > /dev/null; }

if has apt-get && has dpkg-query && dpkg-query -W dpkg > /dev/null 2>&1; then
	column=2
	refresh="apt-get -qq update"
	install="env DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=120 install -qq -y"
	install="$install --no-install-recommends"
	installed() {
		dpkg-query -W -f '${db:Status-Status} ${Package}\n' "$@" 2> /dev/null |
			sed -n 's/^installed //p'
	}
	offered() { LC_ALL=C apt-cache policy "$1" | grep -q 'Candidate: [0-9]'; }
	repository="On Ubuntu, enable universe: add-apt-repository universe"
elif has dnf && has rpm; then
	column=3
	refresh="dnf -q makecache"
	install="dnf install -q -y"
	installed() { rpm -q --all --queryformat '%{NAME}\n' "$@"; }
	offered() { $sudo dnf -q list "$1" > /dev/null 2>&1; }
	repository="Enable CRB (PowerTools on version 8) and EPEL.
  On RHEL: subscription-manager repos --enable codeready-builder-for-rhel-\$(rpm -E %rhel)-\$(arch)-rpms
  On its rebuilds: dnf install epel-release && crb enable"
else
	# Nothing to ask here. The compiler will name a header that is missing.
	exit 0
fi

# Prints "a|b:need" for each row of the groups.
rows_of() {
	awk -v groups="$*" -v column="$column" '
		BEGIN { for (n = split(groups, list); n; n--) rows[list[n]] = 0 }
		$1 in rows { rows[$1]++; if ($column != "-" && !seen[$column]++) print $column ":" $4 }
		END {
			for (group in rows)
				if (!rows[group]) {
					print "need-packages: no group \"" group "\" in " FILENAME | "cat >&2"
					exit 2
				}
		}' "$table"
}

# Prints the packages that satisfy some rows.
names_of() { echo "$*" | sed 's/:[a-z]*//g; s/|/ /g'; }

# Prints the rows that are neither installed nor known to be lacking.
missing_of() {
	# shellcheck disable=SC2046
	settled=$(installed $(names_of "$@"); cat "$lacking" 2> /dev/null || true)
	printf '%s\n' "$@" | awk -F '[|:]' -v settled="$(printf '%s ' $settled)" '
		function is_settled(word) { return index(" " settled, " " word " ") }
		!is_settled($0) { for (i = 1; i < NF; i++) if (is_settled($i)) next; print }'
}

show_and_run() {
	echo ${sudo:+"$sudo"} "$@" >&2
	$sudo "$@" >&2
}

# Ends the script when the rows could not be installed.
give_up() {
	case "$*" in
	*:required*)
		say "install these as root, or go on without them with NO_INSTALL=1: $(names_of "$@")"
		exit 1
		;;
	esac
	say "going on without the optional $(names_of "$@")"
	exit 0
}

rows=$(rows_of "$@")
[ -n "$rows" ] || exit 0
missing=$(missing_of $rows)
[ -n "$missing" ] || exit 0

sudo=
[ "$(id -u)" -eq 0 ] || sudo=sudo

if [ "${NO_INSTALL:-0}" != 0 ] || { [ -n "$sudo" ] && ! has sudo; }; then
	say "some packages are missing. This installs them:"
	# shellcheck disable=SC2046
	echo ${sudo:+sudo} $refresh '&&' ${sudo:+sudo} $install $(echo "$missing" | sed 's/[|:].*//') >&2
	[ "${NO_INSTALL:-0}" = 0 ] || exit 0
	say "there is no sudo"
	give_up $missing
fi

say "installing missing packages (NO_INSTALL=1 turns this off)"
# One dead repository fails a refresh, and the others may still have what we need.
refreshed=true
show_and_run $refresh || refreshed=false

packages='' absent=''
for row in $missing; do
	names=$(names_of "$row")
	for name in $names; do
		if offered "$name"; then
			packages="$packages $name"
			continue 2
		fi
	done
	if ! $refreshed; then
		continue
	elif [ "${row#*:}" = required ]; then
		absent="$absent $(echo "$names" | sed 's/ / or /g'),"
	else
		say "no repository offers the optional $names; going on without it"
		{ mkdir -p "$(dirname "$lacking")" && echo "$row" >> "$lacking"; } || true
	fi
done

[ -z "$packages" ] || show_and_run $install $packages || true
if [ -n "$absent" ]; then
	say "required, but in no enabled repository:${absent%,}"
	say "$repository"
	exit 1
fi
missing=$(missing_of $missing)
[ -z "$missing" ] || give_up $missing
