/* A program's man page and shell completion, made from its verbs and written to standard output. */
#ifndef TERCET_APPS_MANUAL_H
#define TERCET_APPS_MANUAL_H

#include "common/command.h"

void manual_print(const Program *program);
void completion_print_bash(const Program *program);
void completion_print_zsh(const Program *program);

#endif
