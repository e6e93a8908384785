public class Guess {
    public static void main(String[] args) {
        int secret = Integer.parseInt(args[0]);
    }
}
