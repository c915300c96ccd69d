# Reads the --help of `program`, then that of each of its commands, and prints the file `prose`
# with these lines replaced:
#
#   @OPTIONS@     the program's own options, and then each command in full
#   @Some title@  the rows of the program's own groups whose titles start so
#
# A help is a "Usage:" line, paragraphs, and groups: a title, then rows of a term and its text.

function roff(text) {
	gsub(/\\/, "\\e", text)
	gsub(/-/, "\\-", text)
	gsub(/'/, "\\(aq", text)
	gsub(/µ/, "\\(mc", text)
	return (text ~ /^\./ ? "\\&" : "") text "\n"
}

# "-o, --output FILE": what is typed as it stands is bold, and what stands for a value is italic.
function term(text,    words, count, i, styled) {
	count = split(text, words, " ")
	for (i = 1; i <= count; i++)
		styled = styled (i > 1 ? " " : "") (i == 1 || words[i] ~ /^-/ ? "\\fB" : "\\fI") \
			substr(roff(words[i]), 1, length(roff(words[i])) - 1) "\\fR"
	return ".TP\n" styled "\n"
}

function row(line,    starts) {
	if (title[help, groups[help]] == "Examples")
		return roff(substr(line, 3))
	starts = line !~ /^   /
	sub(/^ +/, "", line)
	if (!starts)
		return (line ~ /^values: / ? ".br\n" : "") roff(line)
	if (!match(line, /  +/))
		return term(line)
	return term(substr(line, 1, RSTART - 1)) roff(substr(line, RSTART + RLENGTH))
}

function rows_of(at, group) {
	if (title[at, group] == "Examples")
		return ".PP\n.EX\n" rows[at, group] ".EE\n"
	return rows[at, group]
}

# Commands share groups of options, which are spelt out the first time only.
function print_command(at,    group, key) {
	printf ".SH \"%s\"\n.B %s.PP\n%s", toupper(name[at]), roff(usage[at]), about[at]
	for (group = 1; group <= groups[at]; group++) {
		key = title[at, group] rows[at, group]
		if (title[at, group] == "Most used" || title[at, group] == "General" && general_printed++)
			continue
		printf ".SS %s", roff(title[at, group])
		if (key in first_use) {
			printf "As for\n.BR \"%s\" .\n", first_use[key]
		} else {
			first_use[key] = name[at]
			printf "%s", paragraphless(rows_of(at, group))
		}
	}
}

# A heading starts a paragraph by itself.
function paragraphless(text) {
	sub(/^\.PP\n/, "", text)
	return text
}

function print_options(    group, at) {
	for (group = 1; group <= groups[1]; group++)
		if (title[1, group] != "Most used" && rows[1, group] ~ /^\.TP\n\\fB\\-/) {
			printf "%s", rows[1, group]
			general_printed = 1
		}
	for (at = 2; at <= help; at++)
		print_command(at)
}

function print_group(wanted,    group, found) {
	for (group = 1; group <= groups[1]; group++)
		if (index(title[1, group], wanted) == 1) {
			printf "%s", paragraphless(rows_of(1, group))
			found = 1
		}
	if (found)
		return
	print "help-to-man: " program " --help has no group \"" wanted "\"" | "cat >&2"
	exit 1
}

/^Usage: / {
	usage[++help] = substr($0, 8)
	name[help] = $2 " " $3
	next
}

/^$/ { in_group = 0; after_blank = 1; next }

after_blank && /^[A-Z].*:$/ {
	title[help, ++groups[help]] = substr($0, 1, length($0) - 1)
	in_group = 1
	after_blank = 0
	next
}

in_group { rows[help, groups[help]] = rows[help, groups[help]] row($0); next }

{
	about[help] = about[help] (after_blank && about[help] != "" ? ".PP\n" : "") roff($0)
	after_blank = 0
}

END {
	while ((getline line < prose) > 0) {
		if (line !~ /^@.*@$/)
			print line
		else if (!help)
			printf "See\n.BR \"%s \\-\\-help\" .\n", program
		else if (line == "@OPTIONS@")
			print_options()
		else
			print_group(substr(line, 2, length(line) - 2))
	}
}
