#ifndef WORDLIST_H
#define WORDLIST_H

/* An empty list is NULL. */
typedef struct node {
    char *word;
    struct node *next;
} node;

/* Puts a copy of the word at the end of the list. Returns the list's first node. */
node *append(node *list, const char *word);

/* Frees the nodes and their words. */
void free_list(node *list);

#endif
