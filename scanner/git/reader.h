/* The reader, which answers what client.c asks. */
#ifndef GIT_READER_H
#define GIT_READER_H

/* The program runs under this name as the reader. */
#define READER_NAME "skilltrail-git"

/* Answers questions until the parent hangs up. */
void reader_serve(void);

#endif
