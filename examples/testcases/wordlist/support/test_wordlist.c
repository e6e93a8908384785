/* Puts its arguments into a list, and prints the list. */
#include <stdio.h>

#include "wordlist.h"

int main(int count, char **arguments) {
    node *list = NULL;
    for (int i = 1; i < count; i++) {
        list = append(list, arguments[i]);
        arguments[i][0] = '?'; /* This shows in a list that did not copy the word. */
    }
    for (node *place = list; place != NULL; place = place->next) {
        printf("%s ", place->word);
    }
    free_list(list);
}
