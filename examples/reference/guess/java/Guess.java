import java.util.Scanner;

/** A game in which the player guesses the number that is given as an argument. */
public class Guess {
    private static final Scanner KEYBOARD = new Scanner(System.in);

    public static void main(String[] args) {
        int secret = Integer.parseInt(args[0]);
        int guesses = 1;
        for (int guess = readGuess(); guess != secret; guess = readGuess()) {
            System.out.println(guess < secret ? "Higher!" : "Lower!");
            guesses++;
        }
        System.out.println("Right! Tries: " + guesses);
    }

    private static int readGuess() {
        while (true) {
            System.out.print("Your guess: ");
            String text = KEYBOARD.nextLine().strip();
            int guess = text.matches("\\d{1,3}") ? Integer.parseInt(text) : 0;
            if (1 <= guess && guess <= 100) {
                return guess;
            }
            System.out.println("Type a number from 1 to 100.");
        }
    }
}
