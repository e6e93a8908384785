public class Box {
    public static int made = 0;
    public int size;
    public Box inner;

    public Box() { this(1); }

    public Box(int size) {
        made++;
        this.size = size;
    }

    public static Box unit() { return new Box(1); }

    public Box grow(int by) {
        size += by;
        return this;
    }
}
