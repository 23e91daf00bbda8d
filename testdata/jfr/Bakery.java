import java.io.RandomAccessFile;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import jdk.jfr.Recording;

/** Records its own CPU, allocation and waiting events: java Bakery OUTPUT MILLISECONDS. */
public class Bakery {
    static final Object oven = new Object();
    static volatile Object shelf;
    static volatile boolean open = true;

    static long knead(int folds) {
        if (folds > 0) {
            return knead(folds - 1) + 1;
        }
        long dough = 1;
        for (int i = 0; i < 100_000 && open; i++) {
            dough = dough * 31 + i;
        }
        return dough;
    }

    static void bake() {
        synchronized (oven) {
            LockSupport.parkNanos(15_000_000);
            shelf = new byte[3 << 20];
            shelf = new long[20_000];
        }
    }

    static Thread repeat(String name, Runnable work) {
        return new Thread(() -> { while (open) { work.run(); } }, name);
    }

    public static void main(String[] arguments) throws Exception {
        // 70 frames are more than the recorder keeps.
        Thread[] staff = {repeat("crème", () -> knead(70)), repeat("baker", Bakery::bake), repeat("baker", Bakery::bake)};
        try (Recording recording = new Recording()) {
            for (String sampled : new String[] {"ExecutionSample", "NativeMethodSample"}) {
                recording.enable("jdk." + sampled).withPeriod(Duration.ofMillis(10));
            }
            for (String event : new String[] {"ObjectAllocationSample", "ObjectAllocationInNewTLAB", "ObjectAllocationOutsideTLAB",
                    "JavaMonitorEnter", "JavaMonitorWait", "ThreadPark", "ThreadSleep", "FileRead", "FileWrite",
                    "SocketRead", "SocketWrite", "GCPhasePause"}) {
                recording.enable("jdk." + event).withStackTrace().withoutThreshold();
            }
            recording.start();
            for (Thread thread : staff) {
                thread.start();
            }
            Thread.sleep(Long.parseLong(arguments[1]));
            try (RandomAccessFile ledger = new RandomAccessFile(arguments[0], "rw")) {
                ledger.write(1);
                ledger.read();
            }
            try (ServerSocket counter = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                    Socket customer = new Socket(counter.getInetAddress(), counter.getLocalPort()); Socket till = counter.accept()) {
                customer.getOutputStream().write(1);
                till.getInputStream().read();
            }
            System.gc();
            open = false;
            for (Thread thread : staff) {
                thread.join();
            }
            recording.stop();
            recording.dump(Path.of(arguments[0]));
        }
    }
}
