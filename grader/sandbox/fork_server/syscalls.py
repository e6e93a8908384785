"""System-call numbers, from the kernel's headers."""

import os
import sys

assert sys.platform == "linux"

# name:x86_64:aarch64
TABLE = """
    add_key:248:217 bpf:321:280 capset:126:91 chmod:90: chown:92: chroot:161:51 clone:56:220 close_range:436:436
    epoll_pwait2:441:441 faccessat2:439:439 fallocate:285:47 fanotify_init:300:262 fchmod:91:52 fchmodat:268:53
    fchmodat2:452:452 fchown:93:55 fchownat:260:54 fcntl:72:25 fork:57: fremovexattr:199:16 fsetxattr:190:7
    futimesat:261: inotify_add_watch:254:27 ioctl:16:29 ioprio_set:251:30 kcmp:312:272 keyctl:250:219 kill:62:129
    landlock_add_rule:445:445 landlock_create_ruleset:444:444 landlock_restrict_self:446:446 lchown:94:
    lremovexattr:198:15 lsetxattr:189:6 memfd_create:319:279 migrate_pages:256:238 mount:165:40 move_pages:279:239
    mq_open:240:180 mq_unlink:241:181 msgctl:71:187 msgget:68:186 msgrcv:70:188 msgsnd:69:189
    name_to_handle_at:303:264 open:2: open_by_handle_at:304:265 openat:257:56 perf_event_open:298:241
    pidfd_send_signal:424:424 pivot_root:155:41 prctl:157:167 prlimit64:302:261 process_vm_readv:310:270
    process_vm_writev:311:271 ptrace:101:117 quotactl:179:60 removexattr:197:14 request_key:249:218
    rt_sigqueueinfo:129:138 rt_tgsigqueueinfo:297:240 sched_setaffinity:203:122 sched_setattr:314:274
    sched_setparam:142:118 sched_setscheduler:144:119 seccomp:317:277 semctl:66:191 semget:64:190 semop:65:193
    semtimedop:220:192 setns:308:268 setpriority:141:140 setxattr:188:5 shmat:30:196 shmctl:31:195 shmget:29:194
    socket:41:198 socketpair:53:199 sync:162:81 syncfs:306:267 syslog:103:116 tgkill:234:131 tkill:200:130
    truncate:76:45 umount2:166:39 unshare:272:97 userfaultfd:323:282 utime:132: utimensat:280:88 utimes:235:
    vfork:58: mmap:9:222 setrlimit:160:164 connect:42:203
"""
_COLUMN = 1 if os.uname().machine == "x86_64" else 2
_NUMBERS = {row[0]: row[_COLUMN] for row in [entry.split(":") for entry in TABLE.split()]}


def number_of(name: str) -> int | None:
    """Return a system call's number, or None where this architecture lacks the call."""
    return int(_NUMBERS[name]) if _NUMBERS[name] else None
