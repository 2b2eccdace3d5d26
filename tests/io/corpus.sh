#!/bin/sh
# Checks `tercet inspect` against a folder of files with known answers.
#
#   tests/io/corpus.sh FOLDER [PROGRAM]
#
# FOLDER holds expected.tsv, labels.tsv and frames.tsv. Their first column names a file, and the
# others what inspect must say of it.
set -eu
[ $# -ge 1 ] || { echo "usage: $0 FOLDER [PROGRAM]" >&2; exit 2; }
folder=$1
tercet=${2:-$(dirname "$0")/../../build/bin/tercet}
tab=$(printf '\t')
failed=0

# Compares inspect's lines with $row, whose columns $names names. Lossy JPEG may differ a little.
compare() {
    awk -v names="$names" -v row="$row" '
        function abs(x) { return x < 0 ? -x : x }
        { got[$1] = $2 }
        END {
            count = split(names, name, "\t")
            split(row, want, "\t")
            lossy = got["format"] == "JPEG" || want[1] ~ /jpeg_baseline/
            for (i = 2; i <= count; i++) {
                key = name[i] == "value_x3_y5" ? "value" : name[i]
                if (key == "frame") continue
                slack = 1e-6 * (abs(want[i]) > 1 ? abs(want[i]) : 1)
                if (lossy && key ~ /^(min|max|value|mean)$/) slack = key == "mean" ? 0.5 : 3
                if (got[key] !~ /^-?[0-9]/ || abs(got[key] - want[i]) > slack) {
                    print want[1] ": " key " is " got[key] ", not " want[i]
                    wrong = 1
                }
            }
            exit wrong
        }'
}

for list in expected labels frames; do
    right=0
    total=0
    {
        IFS= read -r names
        while IFS= read -r row; do
            rest=${row#*"$tab"}
            case $list in
                labels) set -- --labels ;;
                frames) set -- --frame "${rest%%"$tab"*}" ;;
                *) set -- ;;
            esac
            total=$((total + 1))
            if "$tercet" inspect "$folder/${row%%"$tab"*}" --at 3,5 "$@" | compare; then
                right=$((right + 1))
            fi
        done
    } <"$folder/$list.tsv"
    echo "$list.tsv: $right of $total rows are right"
    [ "$total" -gt 0 ] && [ "$right" -eq "$total" ] || failed=1
done
exit $failed
