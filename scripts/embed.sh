#!/bin/sh
# usage: embed.sh ARRAY FILE...
# Prints C that holds the files, as scanner/base/rules.h describes.
set -eu

array=$1
shift

echo '#include "scanner/base/rules.h"'
i=0
for file; do
	echo "static const unsigned char file${i}[] = {"
	od -An -v -tu1 "$file" | sed 's/[0-9][0-9]*/&,/g'
	echo '};'
	i=$((i + 1))
done
echo "const struct rule_file ${array}[] = {"
i=0
for file; do
	echo "{ \"${file#rules/}\", file$i, sizeof(file$i) },"
	i=$((i + 1))
done
echo '{ 0 } };'
