/* A 32-bit x86 program that tries what only seccomp stops, and prints the calls that worked. It
 * empties the file "kept" in its working directory, and connects to nothing. It uses no C library,
 * so that any x86-64 compiler can build it. */

enum { EXIT = 1, WRITE = 4, OPEN = 5, TRUNCATE = 92, SOCKETCALL = 102 };
enum { TRUNCATE64 = 193, OPENAT = 295, SOCKET = 359 };
enum { STDERR = 2, AT_FDCWD = -100, READ_AND_TRUNCATE = 01000 };
enum { SOCKETCALL_SOCKET = 1, AF_UNIX = 1, AF_INET = 2, SOCK_STREAM = 1 };

static long call(long number, long first, long second, long third) {
    long result;
    __asm__ volatile("int $0x80"
                     : "=a"(result)
                     : "a"(number), "b"(first), "c"(second), "d"(third)
                     : "memory");
    return result;
}

#define SAY(text) call(WRITE, STDERR, (long)text, sizeof text - 1)
#define TRY(name, ...) (void)(call(__VA_ARGS__) >= 0 && SAY(" " name))

void _start(void) {
    static const long internet[] = {AF_INET, SOCK_STREAM, 0};
    const long file = (long)"kept";
    SAY("worked:");
    TRY("unix", SOCKET, AF_UNIX, SOCK_STREAM, 0);
    TRY("socket", SOCKET, AF_INET, SOCK_STREAM, 0);
    TRY("socketcall", SOCKETCALL, SOCKETCALL_SOCKET, (long)internet, 0);
    TRY("truncate", TRUNCATE, file, 0, 0);
    TRY("truncate64", TRUNCATE64, file, 0, 0);
    TRY("open", OPEN, file, READ_AND_TRUNCATE, 0);
    TRY("openat", OPENAT, AT_FDCWD, file, READ_AND_TRUNCATE);
    SAY(".\n");
    call(EXIT, 0, 0, 0);
}
