/* Programs that change files. Each function describes a parsed command. */
#ifndef SHELL_FILE_PROGRAMS_H
#define SHELL_FILE_PROGRAMS_H

#include "scanner/shell/command.h"

/* Makes a target of each operand from `first` on. */
void change_operands(struct shell_command *c, size_t first, enum scope scope);

void change_tee(struct shell_command *c);
void change_copy(struct shell_command *c);  /* cp, mv, ln, rsync */
void change_files(struct shell_command *c); /* rm, chmod, touch */
void change_tar(struct shell_command *c);
void change_unzip(struct shell_command *c);
void change_patch(struct shell_command *c);

#endif
