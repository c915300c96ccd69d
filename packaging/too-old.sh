#!/bin/sh
# too-old.sh NAME/LEAST...: prints NAME/LEAST/FOUND for each library that is older than LEAST.
# One that is not found is left to the compiler, which may know other folders. Uses CC and PKG_CONFIG.

version_of() {
	if [ "$1" != libunistring ]; then
		$PKG_CONFIG --modversion "$1"
	else # It has no file for pkg-config.
		code=$(echo _LIBUNISTRING_VERSION | $CC -E -P -include unistring/version.h - | grep '^0x') &&
			echo "$((code >> 16)).$((code >> 8 & 255)).$((code & 255))"
	fi
}

for entry; do
	found=$(version_of "${entry%/*}" 2> /dev/null) || continue
	printf '%s\n' "${entry#*/}" "$found" | sort -C -V || echo "$entry/$found"
done
