public class Prices {
    public static final int TAX = 7;

    public static int twice(int n) { return 2 * n; }
}
