// Runs WEKA for bench/weka.R, in tests and benchmarks; the package itself needs no Java. The
// two exchange big-endian binary files in a folder, so that no digit is lost and no time goes into
// parsing. Each file's layout is given where weka.R writes or reads it.

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import java.util.Timer;
import java.util.TimerTask;
import weka.attributeSelection.ReliefFAttributeEval;
import weka.classifiers.Classifier;
import weka.core.Attribute;
import weka.core.FastVector;
import weka.core.Instance;
import weka.core.Instances;
import weka.core.Utils;
import weka.core.converters.ArffLoader;

public final class WekaDriver {
  private static final int EXIT_CAPPED = 3;
  private static final Timer TIMER = new Timer(true);
  private static Path folder;
  private static double cap;

  public static void main(String[] args) throws Exception {
    folder = Path.of(args[1]);
    String text = Files.readString(folder.resolve("text")).strip();
    double[] numbers = Arrays.stream(args).skip(2).mapToDouble(Double::parseDouble).toArray();
    switch (args[0]) {
      case "classify":
        cap = numbers[1];
        classifyAll(text.split("\\R"), (int) numbers[0], numbers[2]);
        break;
      case "relieff":
        relieff(text, numbers[0]);
        break;
      case "load":
        load(Path.of(text), numbers[0]);
        break;
      case "folds":
        folds((int) numbers[0], (int) numbers[1]);
        break;
      default:
        throw new IllegalArgumentException("Unknown command " + args[0]);
    }
  }

  // A flat table, or bags if there are sizes.
  private static final class Data {
    final double[] classes, levels, sizes, labels, weights, values;
    final int[] starts;

    Data(String name) throws IOException {
      try (DataInputStream in = open(name)) {
        classes = read(in);
        levels = read(in);
        sizes = read(in);
        labels = read(in);
        weights = read(in);
        values = read(in);
      }
      starts = new int[sizes.length + 1];
      for (int i = 0; i < sizes.length; i++) starts[i + 1] = starts[i] + (int) sizes[i];
    }

    static Attribute attribute(String name, double levels) {
      if (levels == 0) return new Attribute(name);
      FastVector names = new FastVector();
      for (int i = 1; i <= levels; i++) names.addElement("v" + i);
      return new Attribute(name, names);
    }

    // Built afresh for every run, because some schemes change the data that they are given.
    Instances build() {
      int width = levels.length;
      FastVector features = new FastVector();
      for (int j = 0; j < width; j++) features.addElement(attribute("f" + (j + 1), levels[j]));
      FastVector columns = features;
      if (sizes.length > 0) {
        columns = new FastVector();
        columns.addElement(attribute("id", sizes.length));
        columns.addElement(new Attribute("bag", new Instances("bag", features, 0)));
      }
      columns.addElement(attribute("label", classes[0]));
      Instances data = new Instances("data", columns, labels.length);
      data.setClassIndex(columns.size() - 1);
      for (int i = 0; i < labels.length; i++) {
        double[] row = sizes.length > 0
            ? new double[] {i, addBag(data.attribute(1), i), 0}
            : Arrays.copyOfRange(values, i * width, (i + 1) * width + 1);
        row[row.length - 1] = labels[i];
        data.add(new Instance(weights[i], row));
      }
      return data;
    }

    int addBag(Attribute column, int index) {
      int width = levels.length;
      Instances bag = new Instances(column.relation(), (int) sizes[index]);
      for (int i = starts[index]; i < starts[index + 1]; i++) {
        bag.add(new Instance(1, Arrays.copyOfRange(values, i * width, (i + 1) * width)));
      }
      return column.addRelation(bag);
    }
  }

  // CPU time is the calling thread's, which spares WEKA the compiler and the garbage collector.
  private static final class Clock {
    final long startElapsed = System.nanoTime();
    final long startCpu = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();

    double elapsed() {
      return (System.nanoTime() - startElapsed) / 1e9;
    }

    double cpu() {
      return (ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - startCpu) / 1e9;
    }
  }

  private interface Job {
    double[][] run() throws Exception;
  }

  // Repeats a job for `seconds`, then returns one more run. A first run of five times that length
  // has warmed itself up.
  private static double[][] afterWarmUp(double seconds, Job job) throws Exception {
    Clock clock = new Clock();
    double[][] first = job.run();
    if (clock.elapsed() >= 5 * seconds) return first;
    while (clock.elapsed() < seconds) job.run();
    return job.run();
  }

  // A thread cannot be stopped safely, so the cap ends the process; weka.R starts another.
  private static TimerTask haltAfter(double seconds) {
    TimerTask halt = new TimerTask() {
      public void run() {
        Runtime.getRuntime().halt(EXIT_CAPPED);
      }
    };
    TIMER.schedule(halt, (long) (1000 * seconds));
    return halt;
  }

  private static void classifyAll(String[] schemes, int first, double warmUp) throws IOException {
    for (int i = first; i <= schemes.length; i++) {
      try (DataOutputStream out = create("result" + i)) {
        classify(schemes[i - 1], warmUp, out, folder.resolve("model" + i));
      } catch (Exception | OutOfMemoryError | StackOverflowError failure) {
        Files.writeString(folder.resolve("error" + i), failure + "\n");
      }
    }
  }

  private static void classify(String scheme, double warmUp, DataOutputStream out, Path modelFile)
      throws Exception {
    try (DataInputStream in = open("splits")) {
      double[] sources = read(in);
      Clock clock = new Clock();
      for (int i = 0; i < sources.length && clock.elapsed() < warmUp + cap; i++) {
        Data data = new Data("data" + (int) sources[i]);
        double[] train = read(in);
        double[] test = read(in);
        Path model = i == 0 ? modelFile : null;
        write(out, afterWarmUp(i == 0 ? warmUp : 0, () -> fold(scheme, data, train, test, model)));
      }
    }
  }

  private static double[][] fold(String scheme, Data source, double[] trainRows, double[] testRows,
      Path modelFile) throws Exception {
    Instances data = source.build();
    Instances train = subset(data, trainRows);
    Instances test = subset(data, testRows);
    for (int i = 0; i < testRows.length; i++) test.instance(i).setClassMissing();
    String[] words = Utils.splitOptions(scheme);
    Classifier model = Classifier.forName(words[0], Arrays.copyOfRange(words, 1, words.length));
    int width = data.numClasses();
    double[] predicted = new double[testRows.length * width];

    // The cap covers just what is timed, so that it is a lower bound on a time that it cuts off.
    TimerTask halt = haltAfter(cap);
    double[] times;
    try {
      Clock clock = new Clock();
      model.buildClassifier(train);
      double trainElapsed = clock.elapsed();
      double trainCpu = clock.cpu();
      for (int i = 0; i < testRows.length; i++) {
        double[] row = model.distributionForInstance(test.instance(i));
        System.arraycopy(row, 0, predicted, i * width, width);
      }
      times = new double[] {clock.elapsed(), clock.cpu(), trainElapsed, trainCpu};
    } finally {
      halt.cancel();
    }

    if (modelFile != null) Files.writeString(modelFile, model + "\n");
    return new double[][] {times, predicted};
  }

  private static Instances subset(Instances data, double[] rows) {
    Instances subset = new Instances(data, rows.length);
    for (double row : rows) subset.add(data.instance((int) row - 1));
    return subset;
  }

  private static void relieff(String options, double warmUp) throws Exception {
    Data source = new Data("data1");
    writeResult(afterWarmUp(warmUp, () -> {
      Instances data = source.build();
      ReliefFAttributeEval relief = new ReliefFAttributeEval();
      relief.setOptions(Utils.splitOptions(options));
      Clock clock = new Clock();
      relief.buildEvaluator(data);
      double[] weights = new double[source.levels.length];
      for (int j = 0; j < weights.length; j++) weights[j] = relief.evaluateAttribute(j);
      return new double[][] {{clock.elapsed(), clock.cpu()}, weights};
    }));
  }

  private static void load(Path file, double warmUp) throws Exception {
    writeResult(afterWarmUp(warmUp, () -> {
      Clock clock = new Clock();
      ArffLoader loader = new ArffLoader();
      loader.setSource(file.toFile());
      int rows = loader.getDataSet().numInstances();
      return new double[][] {{clock.elapsed(), clock.cpu()}, {rows}};
    }));
  }

  // The only feature is the row's number.
  private static void folds(int count, int repeats) throws IOException {
    Data source = new Data("data1");
    try (DataOutputStream out = create("result1")) {
      for (int seed = 1; seed <= repeats; seed++) {
        Instances data = source.build();
        Random random = new Random(seed);
        data.randomize(random);
        if (data.classAttribute().isNominal()) data.stratify(count);
        for (int fold = 0; fold < count; fold++) {
          write(out, data.trainCV(count, fold, random).attributeToDoubleArray(0),
              data.testCV(count, fold).attributeToDoubleArray(0));
        }
      }
    }
  }

  private static DataInputStream open(String name) throws IOException {
    return new DataInputStream(new BufferedInputStream(Files.newInputStream(folder.resolve(name))));
  }

  private static DataOutputStream create(String name) throws IOException {
    return new DataOutputStream(
        new BufferedOutputStream(Files.newOutputStream(folder.resolve(name))));
  }

  private static double[] read(DataInputStream in) throws IOException {
    double[] vector = new double[(int) in.readDouble()];
    for (int i = 0; i < vector.length; i++) vector[i] = in.readDouble();
    return vector;
  }

  private static void write(DataOutputStream out, double[]... vectors) throws IOException {
    for (double[] vector : vectors) {
      out.writeDouble(vector.length);
      for (double value : vector) out.writeDouble(value);
    }
    out.flush();
  }

  private static void writeResult(double[][] vectors) throws IOException {
    try (DataOutputStream out = create("result1")) {
      write(out, vectors);
    }
  }
}
