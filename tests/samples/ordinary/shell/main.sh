# Ordinary uses of the system. Each topic prints the same wherever it runs.
set -e

files() {
    mkdir -p notes/old
    printf 'b\na\n' > notes/old/a.txt
    chmod 640 notes/old/a.txt
    touch -d @2000 notes/old/a.txt
    cp -p notes/old/a.txt b.txt
    stat -c '%a %Y %s' b.txt
    mv b.txt notes
    sed -i s/b/c/ notes/b.txt
    tar cf notes.tar notes
    rm -r notes
    tar xf notes.tar
    find notes -type f | sort
    temporary=$(mktemp)
    sort -o "$temporary" notes/b.txt
    cat "$temporary"
    rm "$temporary"
}

pipes() {
    read -r line
    echo "$line"
    for _ in $(seq 100); do echo a | cat | cat; done | uniq -c
    yes | head -n 2
    cat <<END
a here document
END
}

signals() {
    trap 'echo trapped' USR1
    kill -USR1 $$
    sleep 20 &
    kill -9 $!
    wait $! 2>/dev/null || echo $?
}

timers() {
    timeout 0.05 sleep 20 || echo $?
    sleep 0.05 && echo woke
}

subprocesses() {
    printf '#!/bin/sh\nexit 7\n' > script
    chmod +x script
    ./script || echo $?
    echo "$(echo "$(echo nested)")"
    seq 3 | xargs -n 1 echo
}

threads() {
    for n in $(seq 16); do echo "$n" > "job$n" & done
    wait
    cat job* | sort -n --parallel=2 | tail -n 1
}

resources() {
    ulimit -n 64
    ulimit -n
    head -c 8 /dev/urandom | wc -c
    test "$(nice nproc)" -gt 0 && echo "some cores"
    date -u -d @0
}

"$1"
