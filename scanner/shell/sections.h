/* Which stretches of text a command line prints, in order. */
#ifndef SHELL_SECTIONS_H
#define SHELL_SECTIONS_H

#include "scanner/shell/command.h"
#include "scanner/source/section.h"

/*
 * Adds the sections of a command that programs_describe() has seen. Those from
 * `piped` on were piped into it, and are replaced.
 */
void sections_of_command(struct sections *list, size_t piped,
			 const struct shell_command *c);

/* Replaces the sections from `first` on by one of which only `out` is known. */
void sections_of_flow(struct sections *list, size_t first,
		      const struct flow *out);

/*
 * Those from `first` on are a round of a loop over files that are not known one
 * by one. If it prints a file's name and then the file, makes them one section.
 */
void sections_of_loop(struct sections *list, size_t first);

/* Is each page and file among the sources in some section? */
bool sections_cover(const struct sections *list, const struct inputs *sources);

#endif
