/* Programs that change files. Each function describes a parsed command. */
#ifndef SESSION_CHANGE_H
#define SESSION_CHANGE_H

#include "scanner/session/command.h"

/* Makes a target of each operand from `first` on. */
void change_operands(struct command *c, size_t first, enum scope scope);

void change_tee(struct command *c);
void change_copy(struct command *c);  /* cp, mv, ln, rsync */
void change_files(struct command *c); /* rm, chmod, touch */
void change_tar(struct command *c);
void change_unzip(struct command *c);
void change_patch(struct command *c);

#endif
