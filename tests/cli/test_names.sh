#!/usr/bin/env bash
# Awkward file names work wherever a file is named, and give what a plain name gives.
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/harness.sh"

awkward=("-a b" "it's \"x\", y;z" $'caf\xe9 \xff' '100%s *[1] é' $'two\nlines' 'a=b!c#d:e')

# for_each_name FUNCTION: in a folder of its own, where NAME.JPG and plain.jpg are one photo.
for_each_name() {
    picture 24 16 | calo convert -o plain.jpg
    for name in "${awkward[@]}"; do
        mkdir "in-$name"
        cp plain.jpg "in-$name"
        cp plain.jpg "in-$name/$name.JPG"
        (cd "in-$name" && "$1" "$name")
    done
}

as_input_and_output() {
    calo resize plain.jpg --width 9 -o wanted.jpg
    calo resize --width 9 --output="$1-2.JPG" -- "$1.JPG"
    calo resize --width 9 -o batch/ -- "$1.JPG" plain.jpg
    calo convert -- "$1.JPG" | calo resize --width 9 -o piped/
    printf '%s\0' "$1.JPG" | calo run 'resize --width 9' --files-from - -o '{name}/{name}.{ext}'
    for made in "$1-2.JPG" {batch,"$1"}/"$1.JPG" "piped/$1.jpg"; do cmp -- wanted.jpg "$made"; done
}

as_companion() {
    printf '1 2 1\n' | tee plain.txt >"$1.TXT"
    calo mask plain.jpg --shape circle:9,9,5 --format png | tee plain.png >"$1.PNG"
    calo poisson plain.jpg --source plain.jpg --mask plain.png --at 2,2 |
        calo degrade --blur plain.txt -o wanted.png
    calo poisson plain.jpg --source="$1.JPG" --mask="$1.PNG" --at 2,2 |
        calo degrade --blur="$1.TXT" -o made.png
    cmp wanted.png made.png
}

in_a_times_file() {
    [[ $1 != *$'\n'* ]] || return 0
    printf 'plain.jpg 1\n%s 1\n' "$1.JPG" >"$1.txt"
    calo merge --quiet --times="$1.txt" --ghost-map="$1.PNG" -o made.hdr -- plain.jpg "$1.JPG"
    test -s "$1.PNG"
}

in_tables() {
    mkdir -- "$1" "$1 2"
    cp -- "$1.JPG" "$1"
    cp -- "$1.JPG" "$1 2"
    calo info --json -- "$1.JPG" >info.json
    calo compare --format json --heat-map 'heat/{name}.png' -- "$1" "$1 2" >compare.json
    calo compare --format csv -- "$1" "$1 2" >compare.csv
    calo convert --log log.json -o out/ -- "$1.JPG"
    calo eval --quiet --methods bilinear --border 0 --external 'copy=cp {in} {out}' --save="$1 3" \
        --per-picture -o eval.csv -- demosaic "$1"
    calo eval --report="$1.HTML" -o join.json -- join "$1 3"
    test -s "heat/$1.png"
    iconv -f UTF-8 -t UTF-8 -- *.json *.csv "$1.HTML" >/dev/null
    same "$(wc -l <info.json) $(wc -l <log.json)" "1 1"
    same "$(grep -c 'JPG' compare.csv) $(grep -c 'JPG' eval.csv)" "1 2"
}

test_inputs_and_outputs() { for_each_name as_input_and_output; }
test_companions() { for_each_name as_companion; }
test_times_files() { for_each_name in_a_times_file; }
test_tables_and_reports() { for_each_name in_tables; }

run_tests
