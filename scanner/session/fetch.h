/* Programs that take pages from the web. */
#ifndef SESSION_FETCH_H
#define SESSION_FETCH_H

#include "scanner/session/command.h"

extern const struct syntax curl_syntax, wget_syntax;

/* Each describes a command that was parsed with its syntax. */
void fetch_curl(struct command *c);
void fetch_wget(struct command *c);

/* Adds the page, if the word is a URL or starts like a host. */
void fetch_add_page(struct flow *flow, const char *word);

#endif
