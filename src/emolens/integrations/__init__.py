"""emolens inside scikit-learn, Spark and Ray."""
