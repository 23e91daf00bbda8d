// Mill deadlocks, for thread dumps.
public class Mill {
    static final Object wheel = new Object(), stone = new Object();

    static void turn(Object first, Object second) {
        synchronized (first) {
            try { Thread.sleep(200); } catch (InterruptedException e) { return; }
            synchronized (second) { System.out.println("turned"); }
        }
    }

    public static void main(String[] arguments) throws Exception {
        new Thread(() -> turn(wheel, stone), "miller-1").start();
        new Thread(() -> turn(stone, wheel), "miller-2").start();
        Thread.sleep(60_000);
    }
}
