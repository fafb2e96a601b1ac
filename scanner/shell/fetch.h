/* Programs that take pages from the web. */
#ifndef SHELL_FETCH_H
#define SHELL_FETCH_H

#include "scanner/shell/command.h"

extern const struct option_syntax curl_syntax, wget_syntax;

/* Each describes a command that was parsed with its syntax. */
void fetch_curl(struct shell_command *c);
void fetch_wget(struct shell_command *c);

/* Adds the page, if the word is a URL or starts like a host. */
void fetch_add_page(struct flow *flow, const char *word);

#endif
